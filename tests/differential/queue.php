<?php

// With `send`, runs each statement in a JSON file and prints the payloads that it queued.
// With `work`, fires each payload, then the rest of its chain, and prints what came of it.

use Illuminate\Queue\Connectors\NullConnector;
use Illuminate\Queue\Jobs\SyncJob;
use Illuminate\Queue\NullQueue;

class MemoryQueue extends NullQueue
{
    public static array $payloads = [];

    public function push($job, $data = '', $queue = null)
    {
        self::$payloads[] = $this->createPayload($job, 'default', $data);
    }

    public function later($delay, $job, $data = '', $queue = null)
    {
        $this->push($job, $data, $queue);
    }
}

app('queue')->addConnector('memory', fn () => new class extends NullConnector
{
    public function connect(array $config)
    {
        return new MemoryQueue;
    }
});
config(['queue.default' => 'memory', 'queue.connections.memory' => ['driver' => 'memory']]);

function send(string $statement): array
{
    MemoryQueue::$payloads = [];
    try {
        eval($statement);
    } catch (Throwable $error) {
        return ['payloads' => [], 'error' => describe_error($error)];
    }

    return ['payloads' => MemoryQueue::$payloads, 'error' => null];
}

function work(string $payload): array
{
    MemoryQueue::$payloads = [$payload];
    try {
        while ($next = array_shift(MemoryQueue::$payloads)) {
            (new SyncJob(app(), $next, 'memory', 'default'))->fire();
        }
    } catch (Throwable $error) {
        return ['recorded' => take_recorded(), 'error' => describe_error($error)];
    }

    return ['recorded' => take_recorded(), 'error' => null];
}

print_json(array_map($argv[2], json_decode(file_get_contents($argv[3]))));
