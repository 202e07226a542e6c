<?php

namespace Illuminate\Notifications {
    /** @complete */
    class Notification
    {
        use \Illuminate\Queue\SerializesModels;
        public $id, $locale;
    }
    /** @methods notify notifyNow routeNotificationFor notifications readNotifications unreadNotifications */
    trait Notifiable {}
    /** @methods notifiable markAsRead markAsUnread read unread */
    class DatabaseNotification extends \Illuminate\Database\Eloquent\Model {}
    class SendQueuedNotifications implements \Illuminate\Contracts\Queue\ShouldQueue
    {
        use \Illuminate\Queue\InteractsWithQueue, \Illuminate\Bus\Queueable, \Illuminate\Queue\SerializesModels;
        public $notifiables, $notification, $channels, $tries, $timeout, $maxExceptions;
        public $shouldBeEncrypted = false, $deleteWhenMissingModels = false, $failOnTimeout = false;
        public function __construct($notifiables, $notification, ?array $channels = null)
        {
            $this->notifiables = $notifiables;
            $this->notification = $notification;
            $this->channels = $channels;
        }
        public function handle() {}
    }
}

namespace Illuminate\Notifications\Events {
    use Illuminate\Bus\Queueable, Illuminate\Queue\SerializesModels;

    class NotificationSending
    {
        use Queueable, SerializesModels;
        public function __construct(public $notifiable, public $notification, public $channel) {}
    }
    class NotificationSent
    {
        use Queueable, SerializesModels;
        public function __construct(public $notifiable, public $notification, public $channel, public $response = null) {}
    }
    class NotificationFailed
    {
        use Queueable, SerializesModels;
        public function __construct(public $notifiable, public $notification, public $channel, public $data = []) {}
    }
    class BroadcastNotificationCreated implements \Illuminate\Contracts\Broadcasting\ShouldBroadcast
    {
        use Queueable, SerializesModels;
        public function __construct(public $notifiable, public $notification, public $data = []) {}
        public function broadcastOn() {}
        public function broadcastWith() {}
    }
}
