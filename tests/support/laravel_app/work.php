<?php

// Works until the database queue is empty, without waiting for delays, and prints what came of each try.

use Illuminate\Queue\Events\JobExceptionOccurred;
use Illuminate\Queue\Events\JobFailed;
use Illuminate\Queue\WorkerOptions;
use Illuminate\Support\Facades\DB;
use Illuminate\Support\Facades\Event;

$error = null;
Event::listen(function (JobExceptionOccurred|JobFailed $event) use (&$error) {
    $error ??= describe_error($event->exception);
});
// In production the queue:work command does this.
Event::listen(function (JobFailed $event) {
    app('queue.failer')->log('database', $event->job->getQueue(), $event->job->getRawBody(), $event->exception);
});

$outcomes = [];
$options = new WorkerOptions(sleep: 0, maxTries: 1);
while ($job = DB::table('jobs')->orderBy('id')->first()) {
    DB::table('jobs')->where('id', $job->id)->update(['available_at' => 0]);
    $error = null;
    app('queue.worker')->runNextJob('database', $job->queue, $options);
    if (DB::table('jobs')->where('id', $job->id)->exists()) {
        throw new RuntimeException("The worker left job $job->id in the queue. $error");
    }
    $outcomes[] = ['recorded' => take_recorded(), 'error' => $error];
}
print_json($outcomes);
