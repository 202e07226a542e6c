<?php

namespace Illuminate\Queue {
    class CallQueuedClosure implements \Illuminate\Contracts\Queue\ShouldQueue
    {
        use \Illuminate\Bus\Batchable, \Illuminate\Foundation\Queue\Queueable;
        public $closure, $name, $failureCallbacks = [], $deleteWhenMissingModels = true;
        public function __construct($closure) { $this->closure = $closure; }
        public function handle() {}
    }
}

namespace Illuminate\Queue\Middleware {
    class WithoutOverlapping
    {
        public $key, $releaseAfter, $expiresAfter, $prefix = 'laravel-queue-overlap:', $shareKey = false;
        public function handle($job, $next) {}
    }
    class RateLimited
    {
        protected $limiter, $limiterName;
        public $releaseAfter, $shouldRelease = true;
        public function handle($job, $next) {}
        public function __sleep() { return ['limiterName', 'releaseAfter', 'shouldRelease']; }
    }
    class RateLimitedWithRedis extends RateLimited {}
    class ThrottlesExceptions
    {
        protected $key, $byJob = false, $maxAttempts, $decaySeconds, $retryAfterMinutes = 0;
        protected $reportCallback, $whenCallback, $deleteWhenCallbacks = [], $failWhenCallbacks = [];
        protected $prefix = 'laravel_throttles_exceptions:', $limiter;
        public function handle($job, $next) {}
    }
    class ThrottlesExceptionsWithRedis extends ThrottlesExceptions {}
    class SkipIfBatchCancelled { public function handle($job, $next) {} }
}
