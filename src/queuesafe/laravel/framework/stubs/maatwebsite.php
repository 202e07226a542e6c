<?php

namespace Maatwebsite\Excel\Concerns {
    interface ShouldQueueWithoutChain extends \Illuminate\Contracts\Queue\ShouldQueue {}
    trait Exportable {}
    trait MapsCsvSettings {}
    trait RegistersEventListeners {}
    trait Importable { protected $output; }
    trait SkipsErrors { protected $errors = []; }
    trait SkipsFailures { protected $failures = []; }
    trait RemembersRowNumber { protected $rowNumber; }
    trait RemembersChunkOffset { protected $chunkOffset; }
    trait WithConditionalSheets { protected $conditionallySelectedSheets = []; }
}
