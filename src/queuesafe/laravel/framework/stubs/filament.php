<?php

namespace Filament\Actions\Imports {
    /** @queued */
    abstract class Importer { protected $import, $columnMap, $options; }
}

namespace Filament\Actions\Exports {
    /** @queued */
    abstract class Exporter { protected $export, $columnMap, $options; }
}
