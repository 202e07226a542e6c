<?php

namespace Illuminate\Support {
    class Collection implements Enumerable, \ArrayAccess, \Stringable {}
    interface Enumerable extends \Illuminate\Contracts\Support\Arrayable, \Countable, \IteratorAggregate,
        \JsonSerializable {}
    class Carbon extends \Carbon\Carbon {}
    class Stringable implements \Stringable {}
}
