<?php

namespace Filament\Actions\Imports {
    /** @queued */
    abstract class Importer { protected $cachedColumns, $originalData, $data, $record, $import, $columnMap, $options; }
}

namespace Filament\Actions\Imports\Jobs {
    class ImportCsv implements \Illuminate\Contracts\Queue\ShouldQueue
    {
        use \Illuminate\Bus\Batchable, \Illuminate\Foundation\Queue\Queueable;
        public $deleteWhenMissingModels = true;
        protected $importer, $import, $rows, $columnMap, $options;
        public function handle() {}
    }
}

namespace Filament\Actions\Exports {
    /** @queued */
    abstract class Exporter { protected $cachedColumns, $record, $export, $columnMap, $options; }
}

namespace Filament\Actions\Exports\Jobs {
    class ExportCsv implements \Illuminate\Contracts\Queue\ShouldQueue
    {
        use \Illuminate\Bus\Batchable, \Illuminate\Foundation\Queue\Queueable;
        public $deleteWhenMissingModels = true;
        protected $exporter, $export, $query, $records, $page, $columnMap, $options;
        public function handle() {}
    }
    class PrepareCsvExport implements \Illuminate\Contracts\Queue\ShouldQueue
    {
        use \Illuminate\Bus\Batchable, \Illuminate\Foundation\Queue\Queueable;
        public $deleteWhenMissingModels = true;
        protected $exporter, $export, $query, $columnMap, $options, $chunkSize, $records;
        public function handle() {}
    }
}
