<?php

namespace Illuminate\Contracts\Broadcasting {
    /** @queued */
    interface ShouldBroadcast {}
    interface ShouldBroadcastNow extends ShouldBroadcast {}
}
