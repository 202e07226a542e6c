<?php

namespace Illuminate\Contracts\Queue {
    /** @queued */
    interface ShouldQueue {}
    interface ShouldQueueAfterCommit extends ShouldQueue {}
    interface ShouldBeUnique {}
    interface ShouldBeUniqueUntilProcessing extends ShouldBeUnique {}
    interface ShouldBeEncrypted {}
    interface QueueableEntity {}
    interface QueueableCollection {}
}

namespace Illuminate\Contracts\Broadcasting {
    /** @queued */
    interface ShouldBroadcast {}
    interface ShouldBroadcastNow extends ShouldBroadcast {}
}

namespace Illuminate\Queue {
    trait SerializesModels
    {
        public function __serialize() {}
        public function __unserialize(array $values) {}
    }
    trait InteractsWithQueue { public $job; }
}

namespace Illuminate\Bus {
    trait Queueable
    {
        public $connection, $queue, $delay, $afterCommit, $messageGroup, $deduplicator;
        public $middleware = [], $chained = [], $chainConnection, $chainQueue, $chainCatchCallbacks;
    }
    trait Batchable { public $batchId; }
}

namespace Illuminate\Foundation\Queue {
    trait Queueable
    {
        use \Illuminate\Bus\Queueable, \Illuminate\Foundation\Bus\Dispatchable;
        use \Illuminate\Queue\InteractsWithQueue, \Illuminate\Queue\SerializesModels;
    }
}

namespace Illuminate\Foundation\Bus {
    trait Dispatchable {}
}

namespace Illuminate\Foundation\Events {
    trait Dispatchable {}
}

namespace Illuminate\Broadcasting {
    trait InteractsWithSockets { public $socket; }
    trait InteractsWithBroadcasting { protected $broadcastConnection = [null]; }
}

namespace Illuminate\Notifications {
    class Notification
    {
        use \Illuminate\Queue\SerializesModels;
        public $id, $locale;
    }
}

namespace Illuminate\Auth\Notifications {
    class ResetPassword extends \Illuminate\Notifications\Notification
    {
        public $token;
        public function toMail($notifiable) {}
    }
    class VerifyEmail extends \Illuminate\Notifications\Notification
    {
        public function toMail($notifiable) {}
    }
}

namespace Illuminate\Mail {
    class Mailable implements \Illuminate\Contracts\Mail\Mailable, \Illuminate\Contracts\Support\Renderable
    {
        public $locale, $subject, $view, $textView, $theme, $mailer, $markdown;
        public $from = [], $to = [], $cc = [], $bcc = [], $replyTo = [], $viewData = [], $callbacks = [];
        public $attachments = [], $rawAttachments = [], $diskAttachments = [];
        protected $html, $tags = [], $metadata = [];
    }
}

namespace Illuminate\Database\Eloquent {
    abstract class Model implements \Illuminate\Contracts\Queue\QueueableEntity,
        \Illuminate\Contracts\Support\Arrayable, \ArrayAccess, \JsonSerializable, \Stringable {}
    class Collection extends \Illuminate\Support\Collection implements
        \Illuminate\Contracts\Queue\QueueableCollection {}
}

namespace Illuminate\Database\Eloquent\Relations {
    class Pivot extends \Illuminate\Database\Eloquent\Model {}
    class MorphPivot extends Pivot {}
}

namespace Illuminate\Foundation\Auth {
    class User extends \Illuminate\Database\Eloquent\Model implements \Illuminate\Contracts\Auth\Authenticatable,
        \Illuminate\Contracts\Auth\Access\Authorizable, \Illuminate\Contracts\Auth\CanResetPassword {}
}

namespace Illuminate\Support {
    class Collection implements Enumerable, \ArrayAccess, \Stringable {}
    interface Enumerable extends \Illuminate\Contracts\Support\Arrayable, \Countable, \IteratorAggregate,
        \JsonSerializable {}
    class Carbon extends \Carbon\Carbon {}
    class Stringable implements \Stringable {}
}

namespace Illuminate\Http {
    class Response extends \Symfony\Component\HttpFoundation\Response {}
}
