<?php

namespace Illuminate\Contracts\Queue {
    /** @queued */
    interface ShouldQueue {}
    interface ShouldQueueAfterCommit extends ShouldQueue {}
    interface ShouldBeUnique {}
    interface ShouldBeUniqueUntilProcessing extends ShouldBeUnique {}
    interface ShouldBeEncrypted {}
    interface QueueableEntity {}
    interface QueueableCollection {}
}

namespace Illuminate\Queue {
    trait SerializesModels
    {
        public function __serialize() {}
        public function __unserialize(array $values) {}
    }
    /** @complete */
    trait InteractsWithQueue
    {
        public $job;
        public function attempts(): int {}
        public function delete(): void {}
        public function fail($exception = null): void {}
        public function release($delay = 0): void {}
    }
}

namespace Illuminate\Bus {
    /** @complete */
    trait Queueable
    {
        public $connection, $queue;
        /** @since 12.28.1 */
        public $messageGroup;
        /** @since 12.32 */
        public $deduplicator;
        /** @since 13.6 */
        public $debounceOwner = '';
        /** @since 13.24 */
        public $uniqueLockOwner = '';
        public $delay;
        /** @since 8.19 */
        public $afterCommit;
        public $middleware = [], $chained = [];
        /** @before delay 11.2 */
        public $chainConnection, $chainQueue, $chainCatchCallbacks;
    }
    /** @complete */
    trait Batchable
    {
        public $batchId;
        /** @since 9.31 */
        private $fakeBatch;
    }
}

namespace Illuminate\Foundation\Queue {
    trait Queueable
    {
        use \Illuminate\Foundation\Bus\Dispatchable, \Illuminate\Queue\InteractsWithQueue;
        use \Illuminate\Bus\Queueable, \Illuminate\Queue\SerializesModels;
    }
}

namespace Illuminate\Foundation\Bus {
    trait Dispatchable {}
}

namespace Illuminate\Foundation\Events {
    trait Dispatchable {}
}
