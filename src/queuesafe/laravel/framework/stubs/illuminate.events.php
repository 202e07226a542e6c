<?php

namespace Illuminate\Events {
    class CallQueuedListener implements \Illuminate\Contracts\Queue\ShouldQueue
    {
        use \Illuminate\Queue\InteractsWithQueue, \Illuminate\Bus\Queueable;
        public $class, $method, $data, $tries, $maxExceptions, $backoff, $retryUntil, $timeout;
        public $failOnTimeout = false, $shouldBeEncrypted = false, $deleteWhenMissingModels;
        public $shouldBeUnique = false, $shouldBeUniqueUntilProcessing = false, $uniqueId, $uniqueFor, $debounceId;
        public function __construct($class, $method, $data) { $this->class = $class; $this->method = $method; $this->data = $data; }
        public function handle() {}
    }
}
