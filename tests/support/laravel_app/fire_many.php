<?php

// Fires each payload in a JSON file as the worker does, without its trips to the database.

print_json(array_map(function (string $payload) {
    $failure = null;
    try {
        (new Illuminate\Queue\Jobs\SyncJob(app(), $payload, 'database', 'default'))->fire();
    } catch (Throwable $error) {
        $failure = describe_error($error);
    }

    return ['recorded' => take_recorded(), 'error' => $failure];
}, json_decode(file_get_contents($argv[2]))));
