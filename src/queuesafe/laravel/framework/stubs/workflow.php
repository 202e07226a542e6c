<?php

namespace Workflow {
    class Activity implements \Illuminate\Contracts\Queue\ShouldBeUnique, \Illuminate\Contracts\Queue\ShouldQueue
    {
        use \Illuminate\Foundation\Queue\Queueable;
        public $tries = PHP_INT_MAX, $maxExceptions = PHP_INT_MAX, $timeout = 0, $arguments, $key = '';
        public function __construct(public $index, public $now, public $storedWorkflow, ...$arguments) {}
        public function handle() { $this->execute(); }
    }
    class Workflow implements \Illuminate\Contracts\Queue\ShouldBeUnique, \Illuminate\Contracts\Queue\ShouldQueue
    {
        use \Illuminate\Foundation\Queue\Queueable;
        public $key, $tries = 0, $maxExceptions = 0, $timeout = 0, $arguments, $coroutine, $index = 0, $now;
        public $replaying = false, $inbox, $outbox;
        public function __construct(public $storedWorkflow, ...$arguments) {}
        public function handle() { $this->execute(); }
    }
}
