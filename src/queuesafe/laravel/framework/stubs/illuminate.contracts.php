<?php

namespace Illuminate\Contracts\Broadcasting {
    /** @queued */
    interface ShouldBroadcast {}
    interface ShouldBroadcastNow extends ShouldBroadcast {}
}

namespace Illuminate\Contracts\Database {
    class ModelIdentifier
    {
        public $class, $id, $relations, $connection, $collectionClass;
        public function getClass() {}
    }
}
