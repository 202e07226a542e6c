<?php

// Runs the real `queue:work` with the given arguments until it finds no job, and prints what came of each try.

use Illuminate\Queue\Events\JobExceptionOccurred;
use Illuminate\Queue\Events\JobProcessed;
use Illuminate\Support\Facades\Artisan;
use Illuminate\Support\Facades\Event;

$outcomes = [];
Event::listen(function (JobExceptionOccurred|JobProcessed $event) use (&$outcomes) {
    $error = isset($event->exception) ? describe_error($event->exception) : null;
    $outcomes[] = ['recorded' => take_recorded(), 'error' => $error];
});
Artisan::call('queue:work --stop-when-empty --sleep=0 --memory=1024 '.implode(' ', array_slice($argv, 2)));
print_json($outcomes);
