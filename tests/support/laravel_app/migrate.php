<?php

// Makes the queue's three tables in the default database, with the column types of a new app.

use Illuminate\Support\Facades\Schema;

Schema::create('jobs', function ($table) {
    $table->id();
    $table->string('queue')->index();
    $table->longText('payload');
    $table->unsignedTinyInteger('attempts');
    $table->unsignedInteger('reserved_at')->nullable();
    array_map($table->unsignedInteger(...), ['available_at', 'created_at']);
});
Schema::create('failed_jobs', function ($table) {
    $table->id();
    $table->string('uuid')->unique();
    array_map($table->text(...), ['connection', 'queue']);
    array_map($table->longText(...), ['payload', 'exception']);
    $table->timestamp('failed_at')->useCurrent();
});
Schema::create('job_batches', function ($table) {
    $table->string('id')->primary();
    $table->string('name');
    array_map($table->integer(...), ['total_jobs', 'pending_jobs', 'failed_jobs', 'created_at']);
    $table->longText('failed_job_ids');
    $table->mediumText('options')->nullable();
    $table->integer('cancelled_at')->nullable();
    $table->integer('finished_at')->nullable();
});
