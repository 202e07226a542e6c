<?php

namespace Illuminate\Database\Eloquent {
    /**
     * @methods save saveQuietly saveOrFail update updateQuietly updateOrFail delete deleteQuietly deleteOrFail
     * forceDelete push touch fill forceFill fresh refresh replicate load loadMissing is isNot toArray toJson
     * jsonSerialize attributesToArray getAttribute setAttribute getAttributes getKey getKeyName getKeyType
     * getIncrementing getTable getConnectionName getMorphClass getForeignKey getRouteKey getRouteKeyName
     * resolveRouteBinding getCasts getDates getHidden getFillable newQuery newCollection newEloquentBuilder
     * increment decrement query all destroy create find findOrFail first firstOrCreate updateOrCreate where
     */
    abstract class Model implements \Illuminate\Contracts\Queue\QueueableEntity,
        \Illuminate\Contracts\Support\Arrayable, \ArrayAccess, \JsonSerializable, \Stringable {}
    class Collection extends \Illuminate\Support\Collection implements
        \Illuminate\Contracts\Queue\QueueableCollection {}
    /** @methods restore restoreQuietly trashed forceDeleteQuietly */
    trait SoftDeletes {}
    /** @stores name */
    trait BroadcastsEvents {}
    trait BroadcastsEventsAfterCommit { use BroadcastsEvents; }
    class BroadcastableModelEventOccurred implements \Illuminate\Contracts\Broadcasting\ShouldBroadcast
    {
        use \Illuminate\Broadcasting\InteractsWithSockets, \Illuminate\Queue\SerializesModels;
        public $model;
        protected $event, $channels = [];
        public $connection, $queue, $afterCommit;
        public function __construct($model, $event) { $this->model = $model; $this->event = $event; }
        public function broadcastOn() {}
        public function broadcastWith() {}
    }
}

namespace Illuminate\Database\Eloquent\Relations {
    class Pivot extends \Illuminate\Database\Eloquent\Model {}
    class MorphPivot extends Pivot {}
}
