<?php

// Runs the script named by the first argument inside a booted application.

require __DIR__.'/autoload.php';

laravel_app();

try {
    require $argv[1];
} catch (Throwable $error) {
    fwrite(STDERR, (string) $error);
    exit(1);
}
