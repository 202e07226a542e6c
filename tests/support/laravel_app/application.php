<?php

use Illuminate\Config\Repository;
use Illuminate\Contracts\Debug\ExceptionHandler;
use Illuminate\Foundation\Application;
use Illuminate\Foundation\Bootstrap;
use Illuminate\Foundation\Exceptions\Handler;
use Illuminate\Support\Facades\Facade;
use Illuminate\Support\ServiceProvider;

/** Boots a production application, in which warnings throw, on the SQLite file in LARAVEL_HOME. */
function laravel_app(): Application
{
    $home = getenv('LARAVEL_HOME');
    $app = new Application($home);
    $app->instance('env', 'production');
    $app->singleton(ExceptionHandler::class, Handler::class);
    $app->singleton(Illuminate\Contracts\Console\Kernel::class, Illuminate\Foundation\Console\Kernel::class);
    $app->instance('config', laravel_config());
    $app->bootstrapWith([
        Bootstrap\HandleExceptions::class,
        Bootstrap\RegisterFacades::class,
        Bootstrap\RegisterProviders::class,
        Bootstrap\BootProviders::class,
    ]);

    return $app;
}

function laravel_config(): Repository
{
    $home = getenv('LARAVEL_HOME');
    $config = new Repository([
        'app' => [
            'name' => 'queuesafe',
            'env' => 'production',
            'url' => 'http://localhost',
            'key' => str_repeat('k', 32),
            'cipher' => 'AES-256-CBC',
            'locale' => 'en',
            'fallback_locale' => 'en',
            'providers' => ServiceProvider::defaultProviders()->toArray(),
            'aliases' => Facade::defaultAliases()->toArray(),
        ],
        'broadcasting' => ['default' => 'null'],
        'cache' => ['default' => 'array', 'stores' => ['array' => ['driver' => 'array']]],
        'database' => [
            'default' => 'sqlite',
            'connections' => ['sqlite' => ['driver' => 'sqlite', 'database' => "$home/database.sqlite"]],
        ],
        'logging' => [
            'default' => 'null',
            'channels' => ['null' => ['driver' => 'monolog', 'handler' => Monolog\Handler\NullHandler::class]],
        ],
        'mail' => [
            'default' => 'array',
            'mailers' => ['array' => ['transport' => 'array']],
            'from' => ['address' => 'app@example.com', 'name' => 'queuesafe'],
        ],
        'queue' => [
            'default' => 'database',
            'connections' => [
                'database' => ['driver' => 'database', 'table' => 'jobs', 'queue' => 'default'],
                'sync' => ['driver' => 'sync'],
            ],
            'batching' => ['database' => 'sqlite', 'table' => 'job_batches'],
            'failed' => ['driver' => 'database-uuids', 'database' => 'sqlite', 'table' => 'failed_jobs'],
        ],
        'view' => ['paths' => [getcwd().'/resources/views'], 'compiled' => "$home/views"],
    ]);
    $config->set(json_decode(file_get_contents("$home/config.json"), true));

    return $config;
}
