<?php

// Boots the app in the current folder and prints its stored jobs, as the messages that deployed_app.py reads.
// It writes nothing and unserializes nothing. Laravel 8 runs on PHP 7.3, so this uses no newer syntax.

namespace Queuesafe;

use Generator;
use Illuminate\Bus\BatchRepository;
use Illuminate\Bus\DatabaseBatchRepository;
use Illuminate\Contracts\Console\Kernel;
use Illuminate\Database\Events\QueryExecuted;
use Illuminate\Queue\Failed\DatabaseFailedJobProvider;
use Illuminate\Queue\Failed\DatabaseUuidFailedJobProvider;
use Illuminate\Support\Arr;
use RuntimeException;
use Throwable;

const PAGE = 100;
const SMALLEST_PAGE = 4;
const PAGE_BYTES = 4 << 20;
const ATTEMPTS = 20;
const STORE_NOTHING = ['sync', 'null', 'deferred', 'background', 'failover'];

class CannotList extends RuntimeException {}

/** $causes maps a pattern to words for an error. The error's own message may hold a password, so it stays here. */
function main(array $causes): void
{
    send('started');
    if (! is_file('vendor/autoload.php') || ! is_file('bootstrap/app.php')) {
        send('no app');

        return;
    }
    try {
        boot();
        send('app', describeApp());
        $isRead = [];
        foreach (array_filter(config('queue.connections'), __NAMESPACE__.'\canHoldJobs') as $name => $config) {
            // Connections often share a store, and differ only in their timeouts.
            $store = json_encode([$config['driver'], $config['connection'] ?? null, $config['table'] ?? null]);
            if (empty($isRead[$store])) {
                $isRead[$store] = read(queuedJobs($name, $config['driver']), $causes, describeConnection($name, $config));
            }
        }
        // Failed jobs come last, so that a job which fails meanwhile is met there.
        read(horizonFailedJobs(), $causes, ['name' => 'horizon', 'driver' => 'redis']);
        read(failedJobs(), $causes, ['name' => 'failed', 'driver' => config('queue.failed.driver') ?? 'database']);
        read(batches(), $causes, ['name' => 'batching', 'driver' => config('queue.batching.driver') ?? 'database']);
        send('end');
    } catch (Throwable $error) {
        send('crashed', cause($error, $causes));
    }
}

/** Each message is numbered, so that a lost one shows, and starts a line, whatever the app has printed. */
function send(string $kind, $content = null): void
{
    static $number = 0;
    echo "\nqueuesafe:".json_encode([$number++, $kind, $content], JSON_UNESCAPED_SLASHES | JSON_INVALID_UTF8_SUBSTITUTE)."\n";
}

function boot(): void
{
    require getcwd().'/vendor/autoload.php';
    (require getcwd().'/bootstrap/app.php')->make(Kernel::class)->bootstrap();
    // Laravel would write each notice to the log, and some apps do so with each query.
    set_error_handler(function () {});
    error_reporting(0);
    app('events')->forget(QueryExecuted::class);
    ini_set('default_socket_timeout', '15');
    while (ob_get_level() && ob_end_flush());
}

function read(Generator $jobs, array $causes, array $connection): bool
{
    try {
        foreach ($jobs as $row) {
            $connection['is_stock'] = false;
            $payload = (string) $row['payload'];
            send('job', ['payload' => base64_encode($payload), 'decrypted' => decrypted($payload)] + $row);
        }
    } catch (Throwable $error) {
        send('unread', $connection + ['cause' => cause($error, $causes)]);

        return false;
    }

    return true;
}

function cause(Throwable $error, array $causes): string
{
    if ($error instanceof CannotList) {
        return $error->getMessage();
    }
    $error = $error->getPrevious() ?? $error;
    foreach ($causes as $pattern => $cause) {
        if (preg_match("/$pattern/i", $error->getMessage())) {
            return $cause;
        }
    }

    return 'it threw '.get_class($error);
}

function decrypted(string $payload): string
{
    try {
        $command = strpos($payload, '"eyJpdiI6') ? json_decode($payload, true)['data']['command'] : null;

        return $command ? base64_encode(app('encrypter')->decrypt($command, false)) : '';
    } catch (Throwable $error) {
        return '';
    }
}

function property(object $object, string $name)
{
    return (function () use ($name) {
        return $this->$name;
    })->call($object);
}

function describeApp(): array
{
    $connections = [config('queue.default')];
    $queues = [];
    // Horizon, Scout and other packages name a connection or a queue in config files of their own.
    foreach (Arr::dot(config()->all()) as $key => $value) {
        if (is_string($value) && preg_match('/^(?!queue\.)(horizon\.|.*queue).*connection(_name)?$/i', $key)) {
            $connections[] = $value;
        } elseif (is_string($value) && preg_match('/^(queue\.connections|horizon)\..*\.queue(\.\d+)?$/', $key)) {
            $queues = array_merge($queues, preg_grep('/:\/\//', explode(',', $value), PREG_GREP_INVERT));
        }
    }
    $hasDefaultPrefix = env('REDIS_PREFIX') === null && preg_match('/[-_]database[-_]$/', (string) config('database.redis.options.prefix'));

    return [
        'environment' => app()->environment(),
        'commit' => deployedCommit(),
        'sets_redis_prefix' => ! $hasDefaultPrefix,
        'connections' => array_values(array_intersect($connections, array_keys(config('queue.connections')))),
        'queues' => $queues,
    ];
}

function deployedCommit(): ?string
{
    $text = function (string $path) {
        return is_file($path) ? trim((string) file_get_contents($path)) : '';
    };
    $head = $text('.git/HEAD');
    if (preg_match('/^ref: (.+)/', $head, $ref)) {
        preg_match('/^(\w+) '.preg_quote($ref[1], '/').'$/m', $text('.git/packed-refs'), $packed);
        $head = $text(".git/$ref[1]") ?: $packed[1] ?? '';
    }

    return Arr::first(preg_grep('/^[0-9a-f]{7,64}$/', [$text('REVISION'), $head]));
}

function canHoldJobs($config): bool
{
    $driver = $config['driver'] ?? 'null';

    return ! in_array($driver, STORE_NOTHING) && isset(property(app('queue'), 'connectors')[$driver]);
}

/** Every app has the stock connections, so their being there does not show that they are in use. */
function describeConnection(string $name, array $config): array
{
    $isStock = [
        'database' => $name === 'database',
        'redis' => $name === 'redis',
        'beanstalkd' => ! class_exists('Pheanstalk\Pheanstalk'),
        'sqs' => preg_match('/^$|your-account-id/', $config['prefix'] ?? '') && ! strpos($config['queue'] ?? '', '://'),
    ];
    $failovers = array_filter(config('queue.connections'), function ($other) use ($name) {
        return in_array($name, (array) ($other['connections'] ?? []));
    });

    return [
        'name' => $name,
        'driver' => $config['driver'],
        'is_connection' => true,
        'is_stock' => $isStock[$config['driver']] ?? false,
        'failovers' => array_keys($failovers),
    ];
}

/** Other drivers are never connected to: on SQS, a look at a job counts as an attempt. */
function queuedJobs(string $name, string $driver): Generator
{
    if ($driver === 'database') {
        $queue = app('queue')->connection($name);
        $columns = ['queue', 'attempts', 'reserved_at', 'available_at', 'created_at'];
        yield from rows($queue->getDatabase()->table(property($queue, 'table')), 'jobs', 'payload', $columns);
    } elseif ($driver === 'redis') {
        yield from redisJobs(app('queue')->connection($name)->getConnection());
    } else {
        throw new CannotList('its jobs cannot be listed');
    }
}

function failedJobs(): Generator
{
    if (config('queue.failed.driver') === 'dynamodb') {
        throw new CannotList('its jobs cannot be listed');
    }
    $failer = app('queue.failer');
    $hasUuids = $failer instanceof DatabaseUuidFailedJobProvider;
    if ($hasUuids || $failer instanceof DatabaseFailedJobProvider) {
        $table = property($failer, 'resolver')->connection(property($failer, 'database'))->table(property($failer, 'table'));
        yield from rows($table, 'failed_jobs', 'payload', $hasUuids ? ['queue', 'uuid'] : ['queue']);
    } elseif (count($jobs = $failer->all())) {
        send('source', [class_basename($failer), 'file', 'failed_jobs', 'failed_jobs']);
        foreach ($jobs as $job) {
            yield Arr::only((array) $job, ['id', 'queue', 'payload']);
        }
    }
}

function batches(): Generator
{
    $repository = config('queue.batching.driver') === 'dynamodb' ? null : app(BatchRepository::class);
    if (! $repository instanceof DatabaseBatchRepository) {
        throw new CannotList('its jobs cannot be listed');
    }
    // A failed job stays pending, so that the callbacks run once it is retried.
    $table = property($repository, 'connection')->table(property($repository, 'table'))->where('pending_jobs', '>', 0);
    yield from rows($table, 'job_batches', 'options', ['created_at']);
}

/** A released job comes back as a new row with a higher id, so reading in the order of ids misses none. */
function rows($table, string $holds, string $payload, array $columns): Generator
{
    $database = $table->getConnection();
    $length = ['pgsql' => 'octet_length(%s::text)', 'sqlsrv' => 'datalength(%s)'][$database->getDriverName()] ?? 'length(%s)';
    // A read replica may be behind.
    $rest = $table->useWritePdo()->orderBy('id');
    do {
        $sizes = (clone $rest)->limit(PAGE)->selectRaw(sprintf("$length as size", $payload))->pluck('size');
        $limit = fitting($sizes->max() ?? 0, 1);
        $page = (clone $rest)->limit($limit)->get(array_merge(['id', "$payload as payload"], $columns));
        send('source', ["database `{$database->getName()}`", 'database', $table->from, $holds]);
        foreach ($page as $row) {
            yield (array) $row;
            $last = $row->id;
        }
        $rest = (clone $table)->where('id', '>', $last ?? 0);
    } while (count($page) === $limit);
}

/** How many payloads to ask for at once, by the largest that was seen. */
function fitting(int $largest, int $atLeast): int
{
    return max($atLeast, min(PAGE, intdiv(PAGE_BYTES, $largest + 1)));
}

function redisJobs($redis): Generator
{
    $done = [];
    // Redis drops an empty key, so one scan can miss a queue whose only job is on the move.
    foreach ([1, 2] as $_) {
        $queues = queueNames($redis);
        send('source', ["Redis `{$redis->getName()}`", 'redis', '', 'jobs']);
        foreach (array_diff($queues, $done) as $queue) {
            $done[] = $queue;
            yield from redisQueue($redis, $queue);
        }
    }
}

/** SCAN goes to each node as it is, since the clients differ in how they prefix a pattern. */
function queueNames($redis): array
{
    $prefix = $redis->eval('return KEYS[1]', 1, 'queues:');
    $client = $redis->client();
    $isPredis = $client instanceof \Predis\ClientInterface;
    if ($isPredis) {
        $nodes = is_iterable($client->getConnection()) ? $client : [$client];
    } else {
        $nodes = method_exists($client, '_masters') ? $client->_masters() : [null];
    }
    $names = [];
    foreach ($nodes as $node) {
        $cursor = '0';
        do {
            $scan = ['SCAN', $cursor, 'MATCH', addcslashes($prefix, '*?[]\\').'*', 'COUNT', '1000'];
            [$cursor, $keys] = answer($isPredis ? $node->executeRaw($scan) : $client->rawCommand(...array_merge($node ? [$node] : [], $scan)));
            foreach ($keys as $key) {
                $names[] = preg_replace('/:(delayed|reserved|notify)$/', '', substr($key, strlen($prefix)));
            }
            send('busy');
        } while ($cursor !== '0');
    }

    return array_unique($names);
}

/** phpredis answers an error with false, which must not pass for an empty queue. */
function answer($reply): array
{
    if (! is_array($reply)) {
        throw new CannotList('the account may not read all of it');
    }

    return $reply;
}

/** Scripts are how Laravel itself reads a queue, so they get the same prefix and node, and no serializer. */
function lua($redis, string $script, array $keys, ...$arguments): array
{
    return answer($redis->eval($script, count($keys), ...$keys, ...$arguments));
}

function members($redis, string $key): Generator
{
    $cursor = '0';
    do {
        [$cursor, $found] = lua($redis, "return redis.call('zscan', KEYS[1], ARGV[1], 'count', ARGV[2])", [$key], $cursor, SMALLEST_PAGE * 4);
        yield from array_column(array_chunk($found, 2), 0);
    } while ($cursor !== '0');
}

/** Starts again, with larger pages, whenever workers take jobs that were not read yet. */
function redisQueue($redis, string $queue): Generator
{
    // A cache or a lock may have a key of the same form.
    [$type] = lua($redis, "return {redis.call('type', KEYS[1]).ok}", ["queues:$queue"]);
    if (! in_array($type, ['list', 'none'])) {
        return;
    }
    for ($attempt = 0; $attempt < ATTEMPTS; $attempt++) {
        $reading = redisReading($redis, "queues:$queue", SMALLEST_PAGE << min($attempt, 10));
        foreach ($reading as $part => $row) {
            yield $row + ['queue' => $queue, 'reading' => "$attempt $part"];
        }
        if ($reading->getReturn()) {
            return;
        }
    }
    throw new CannotList('its workers take jobs faster than they can be read');
}

/** Returns whether it reached the end. redis_paging.py reads in the same way, and says why none is missed. */
function redisReading($redis, string $key, int $smallest): Generator
{
    $listPage = "return {redis.call('lrange', KEYS[1], ARGV[1], ARGV[1] + ARGV[2] - 1),
        ARGV[4] == 'first' and redis.call('zrange', KEYS[2], -400, -1) or {},
        redis.call('zrange', KEYS[3], 0, ARGV[3], 'withscores')}";
    $delayedPage = "local rank = redis.call('zrank', KEYS[1], ARGV[1])
        return rank and redis.call('zrange', KEYS[1], rank, rank + ARGV[2], 'withscores') or {}";

    foreach (members($redis, "$key:reserved") as $job) {
        yield 'scan' => ['payload' => $job, 'reserved_at' => 1];
    }
    [$start, $size, $last] = [0, $smallest, null];
    do {
        $arguments = [$start, $size, max($smallest, intdiv($size, 4)), $last === null ? 'first' : 'next'];
        [$window, $reserved, $delayed] = lua($redis, $listPage, [$key, "$key:reserved", "$key:delayed"], ...$arguments);
        foreach ($reserved as $job) {
            yield 'page' => ['payload' => $job, 'reserved_at' => 1];
        }
        $found = $last === null ? -1 : Arr::last(array_keys(array_slice($window, 0, $position - $start + 1), $last, true));
        if ($found === null) {
            if ($start === 0) {
                return false;
            }
            $start = max(0, $start - $size);

            continue;
        }
        foreach (array_slice($window, $found + 1) as $job) {
            yield 'page' => ['payload' => $job];
        }
        if (count($window) < $size) {
            break;
        }
        [$last, $position] = [end($window), $start + $size - 1];
        $size = fitting(max(array_map('strlen', $window)), $smallest);
        $start = max(0, $position - intdiv($size, 8));
    } while (true);

    $page = array_chunk($delayed, 2);
    while ($page) {
        foreach ($page as [$last, $due]) {
            yield 'page' => ['payload' => $last, 'available_at' => $due];
        }
        $size = fitting(max(array_map('strlen', array_column($page, 0))), $smallest);
        $page = array_chunk(lua($redis, $delayedPage, ["$key:delayed"], $last, $size), 2);
        if (! array_shift($page)) {
            return false;
        }
    }

    return true;
}

function horizonFailedJobs(): Generator
{
    if (! config('database.redis.horizon') && ! config('database.redis.clusters.horizon')) {
        return;
    }
    $redis = app('redis')->connection('horizon');
    send('source', ['Redis `horizon`', 'redis', 'horizon', 'failed_jobs']);
    foreach (members($redis, 'failed_jobs') as $id) {
        [$status, $queue, $payload] = lua($redis, "return redis.call('hmget', KEYS[1], 'status', 'queue', 'payload')", [$id]);
        // An entry outlives the job's details until Horizon next trims its list.
        if ($status === 'failed' && $payload) {
            yield compact('id', 'queue', 'payload');
        }
    }
}
