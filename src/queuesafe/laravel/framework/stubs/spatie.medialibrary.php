<?php

namespace Spatie\MediaLibrary\Conversions\Jobs {
    class PerformConversionsJob implements \Illuminate\Contracts\Queue\ShouldQueue
    {
        use \Illuminate\Queue\InteractsWithQueue, \Illuminate\Bus\Queueable, \Illuminate\Queue\SerializesModels;
        public $deleteWhenMissingModels = true;
        public function __construct(protected $conversions, protected $media, protected $onlyMissing = false) {}
        public function handle() {}
    }
}

namespace Spatie\MediaLibrary\ResponsiveImages\Jobs {
    class GenerateResponsiveImagesJob implements \Illuminate\Contracts\Queue\ShouldQueue
    {
        use \Illuminate\Queue\InteractsWithQueue, \Illuminate\Bus\Queueable, \Illuminate\Queue\SerializesModels;
        public function __construct(protected $media) {}
        public function handle() {}
    }
}
