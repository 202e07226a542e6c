<?php

namespace Illuminate\Mail {
    class Mailable implements \Illuminate\Contracts\Mail\Mailable, \Illuminate\Contracts\Support\Renderable
    {
        public $locale, $from = [], $to = [], $cc = [], $bcc = [], $replyTo = [], $subject, $markdown;
        protected $html;
        public $view, $textView, $viewData = [], $attachments = [], $rawAttachments = [], $diskAttachments = [];
        /** @since 9.1 */
        protected $tags = [], $metadata = [];
        public $callbacks = [], $theme, $mailer;
        /** @since 8.18 */
        protected $assertionableRenderStrings;
    }
    /** @queued */
    class SendQueuedMailable
    {
        use \Illuminate\Queue\InteractsWithQueue, \Illuminate\Bus\Queueable;
        public $mailable, $tries, $timeout, $maxExceptions, $shouldBeEncrypted = false;
        public function __construct($mailable) { $this->mailable = $mailable; }
        public function handle() {}
    }
}
