<?php

namespace Spatie\DataTransferObject {
    abstract class DataTransferObject { protected array $exceptKeys = [], $onlyKeys = []; }
}
