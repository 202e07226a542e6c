<?php

// Loads Laravel, then the project in the current folder as its composer.json describes it.

require getenv('QUEUESAFE_LARAVEL');
// Debian's, unless the Composer install under test has its own.
if (! class_exists(Predis\Client::class) && is_file('/usr/share/php/Predis/Autoloader.php')) {
    require '/usr/share/php/Predis/Autoloader.php';
    Predis\Autoloader::register();
}
require __DIR__.'/application.php';
require __DIR__.'/record.php';

(function (string $project) {
    $composer = json_decode(file_get_contents("$project/composer.json"), true, flags: JSON_THROW_ON_ERROR);
    $autoload = array_merge_recursive($composer['autoload'] ?? [], $composer['autoload-dev'] ?? []);

    // It goes first, since the Composer install under test may have an App namespace of its own.
    spl_autoload_register(function (string $class) use ($project, $autoload) {
        foreach ($autoload['psr-4'] ?? [] as $prefix => $folders) {
            foreach (str_starts_with($class, $prefix) ? (array) $folders : [] as $folder) {
                $file = "$project/$folder/".strtr(substr($class, strlen($prefix)), '\\', '/').'.php';
                if (is_file($file)) {
                    require_once $file;

                    return;
                }
            }
        }
    }, prepend: true);

    foreach ($autoload['files'] ?? [] as $file) {
        require_once "$project/$file";
    }
})(getcwd());
