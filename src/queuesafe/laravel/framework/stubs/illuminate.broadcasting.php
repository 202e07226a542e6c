<?php

namespace Illuminate\Broadcasting {
    /** @complete */
    trait InteractsWithSockets { public $socket; }
    trait InteractsWithBroadcasting { protected $broadcastConnection = [null]; }
    class BroadcastEvent implements \Illuminate\Contracts\Queue\ShouldQueue
    {
        use \Illuminate\Bus\Queueable;
        public $event, $tries, $timeout, $backoff, $maxExceptions, $deleteWhenMissingModels = true;
        public function __construct($event) { $this->event = $event; }
        public function handle() {}
    }
    class UniqueBroadcastEvent extends BroadcastEvent implements \Illuminate\Contracts\Queue\ShouldBeUnique
    {
        public $uniqueId, $uniqueFor;
    }
}
