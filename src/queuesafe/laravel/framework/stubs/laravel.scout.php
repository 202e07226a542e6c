<?php

namespace Laravel\Scout {
    /**
     * @stores name
     * @queued-by-setting scout queue
     * @off-with disableSearchSyncing
     * @methods searchable unsearchable shouldBeSearchable searchableAs toSearchableArray getScoutKey
     */
    trait Searchable {}
}

namespace Laravel\Scout\Jobs {
    class MakeSearchable implements \Illuminate\Contracts\Queue\ShouldQueue
    {
        use \Illuminate\Bus\Queueable, \Illuminate\Queue\SerializesModels;
        public function __construct(public $models) {}
        public function handle() {}
    }
    class RemoveFromSearch implements \Illuminate\Contracts\Queue\ShouldQueue
    {
        use \Illuminate\Bus\Queueable, \Illuminate\Queue\SerializesModels;
        public function __construct(public $models) {}
        public function handle() {}
    }
}
