<?php

interface Traversable {}
interface Iterator extends Traversable {}
interface IteratorAggregate extends Traversable {}
interface DateTimeInterface { const ATOM = DATE_ATOM; }
class DateTime implements DateTimeInterface {}
class DateTimeImmutable implements DateTimeInterface {}
class DateInterval {}
class stdClass {}
interface Throwable extends Stringable {}
class Exception implements Throwable { protected $message = '', $code = 0; }
class RuntimeException extends Exception {}
class LogicException extends Exception {}
interface Stringable {}
interface Countable {}
interface ArrayAccess {}
interface JsonSerializable {}
interface Serializable {}
