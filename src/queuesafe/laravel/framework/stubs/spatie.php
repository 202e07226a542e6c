<?php

namespace Spatie\QueueableAction {
    /**
     * @queued
     * @action __invoke execute
     * @state-with failed
     */
    trait QueueableAction { public $job; }
}

namespace Spatie\LaravelData {
    /** @stores public */
    abstract class Data {}
    /** @stores public */
    class Dto {}
    /** @stores public */
    class Resource {}
}

namespace Spatie\WebhookClient\Jobs {
    abstract class ProcessWebhookJob implements \Illuminate\Contracts\Queue\ShouldQueue
    {
        use \Illuminate\Foundation\Queue\Queueable;
        public function __construct(public \Spatie\WebhookClient\Models\WebhookCall $webhookCall) {}
    }
}

namespace Spatie\WebhookClient\Models {
    /** @stores name */
    class WebhookCall extends \Illuminate\Database\Eloquent\Model {}
}

namespace Spatie\WebhookServer {
    class CallWebhookJob implements \Illuminate\Contracts\Queue\ShouldQueue
    {
        use \Illuminate\Foundation\Queue\Queueable;
        public $webhookUrl, $httpVerb, $proxy, $tries, $requestTimeout, $cert, $certPassphrase, $sslKey;
        public $sslKeyPassphrase, $backoffStrategyClass, $signerClass, $headers = [], $verifySsl;
        public $useTimestamp = false, $throwExceptionOnFailure, $payload = [], $meta = [], $tags = [];
        public $uuid = '', $outputType = 'JSON';
        protected $response, $errorType, $errorMessage, $transferStats;
        public function handle() {}
    }
}

namespace Spatie\WebhookServer\BackoffStrategy {
    /** @stores name */
    interface BackoffStrategy {}
}
