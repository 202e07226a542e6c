<?php

require __DIR__.'/autoload.php';

exit((new PHPUnit\TextUI\Application)->run($argv));
