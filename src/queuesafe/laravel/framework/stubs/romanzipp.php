<?php

namespace romanzipp\QueueMonitor\Traits {
    trait IsMonitored { private $progressLastUpdated, $progressCurrentChunk = 0; }
}
