<?php

// What a case takes from a new Laravel application, and the tests' bare one lacks.

namespace Illuminate\Foundation\Queue {
    // Laravel 11 added this name for the four traits.
    if (! trait_exists(Queueable::class)) {
        trait Queueable
        {
            use \Illuminate\Bus\Queueable, \Illuminate\Foundation\Bus\Dispatchable;
            use \Illuminate\Queue\InteractsWithQueue, \Illuminate\Queue\SerializesModels;
        }
    }
}

namespace {
    use Illuminate\Foundation\Events\DiscoverEvents;
    use Illuminate\Support\Facades\DB;
    use Illuminate\Support\Facades\Event;

    class ReplayProvider extends Illuminate\Support\ServiceProvider
    {
        public function boot(): void
        {
            DB::statement("CREATE TABLE IF NOT EXISTS users AS SELECT 1 AS id, 'first' AS name");

            if (class_exists(App\Providers\AppServiceProvider::class)) {
                $this->app->register(App\Providers\AppServiceProvider::class);
            } elseif (is_dir('app/Listeners')) {
                DiscoverEvents::guessClassNamesUsing(fn ($file) => 'App\\Listeners\\'.$file->getBasename('.php'));
                foreach (DiscoverEvents::within('app/Listeners', '.') as $event => $listeners) {
                    array_map(fn ($listener) => Event::listen($event, $listener), $listeners);
                }
            }
        }
    }
}
