<?php

// What the lessons take for granted: the functions that stand for a job's work, and an app that loads its files.

namespace Illuminate\Foundation\Queue {
    if (! trait_exists(Queueable::class)) {
        // As Laravel 11.15 added it.
        trait Queueable
        {
            use \Illuminate\Foundation\Bus\Dispatchable, \Illuminate\Queue\InteractsWithQueue;
            use \Illuminate\Bus\Queueable, \Illuminate\Queue\SerializesModels;
        }
    }
}

namespace {
    use Illuminate\Database\Eloquent\Model;
    use Illuminate\Foundation\Events\DiscoverEvents;
    use Illuminate\Foundation\Support\Providers\EventServiceProvider;
    use Illuminate\Mail\Events\MessageSent;
    use Illuminate\Support\Facades\Event;

    function export(mixed ...$values): void
    {
        record(...array_map(fn ($value) => match (true) {
            $value instanceof Model => $value->getKey(),
            $value instanceof BackedEnum => $value->value,
            $value instanceof Countable => count($value),
            default => $value,
        }, $values));
    }

    function greet(mixed $who): void
    {
        export($who);
    }

    function receipt(int $id): void
    {
        export($id);
    }

    function plan_of(string $name): string
    {
        return 'gold';
    }

    class_alias(Illuminate\Database\Migrations\Migration::class, 'Migration');

    /** Laravel's own event discovery, which is on by default from version 11. */
    class LessonProvider extends EventServiceProvider
    {
        public function register()
        {
            DiscoverEvents::guessClassNamesUsing(
                fn ($file) => 'App'.strtr(substr($file->getRealPath(), strlen(getcwd().'/app'), -4), '/', '\\')
            );
            parent::register();
            if (class_exists(App\Providers\AppServiceProvider::class)) {
                $this->app->register(App\Providers\AppServiceProvider::class);
            }
            // A lesson's connections are all the test's own queue and database.
            foreach (['queue' => 'database', 'database' => 'sqlite'] as $file => $own) {
                $listed = is_file("config/$file.php") ? (require "config/$file.php")['connections'] : [];
                foreach (array_keys($listed) as $name) {
                    config(["$file.connections.$name" => config("$file.connections.$own")]);
                }
            }
            Illuminate\Console\Application::starting(
                fn ($artisan) => class_exists(App\Console\Tidy::class) && $artisan->add(new App\Console\Tidy)
            );
        }

        public function boot()
        {
            Event::listen(fn (MessageSent $sent) => record(preg_replace('/\s+/', ' ', trim($sent->message->getHtmlBody()))));
        }

        public function shouldDiscoverEvents()
        {
            return true;
        }

        protected function discoverEventsWithin()
        {
            return [getcwd().'/app/Listeners'];
        }
    }
}
