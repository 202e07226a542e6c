<?php

namespace Spatie\EventSourcing\StoredEvents {
    abstract class ShouldBeStored { protected array $metaData = []; }
    class HandleStoredEventJob implements \Illuminate\Contracts\Queue\ShouldQueue
    {
        use \Illuminate\Queue\InteractsWithQueue, \Illuminate\Bus\Queueable, \Illuminate\Queue\SerializesModels;
        public function __construct(public $storedEvent, public array $tags) {}
        public function handle() {}
    }
}
