<?php

namespace Laravel\Ai {
    /** @queues-itself */
    trait Promptable { use \Illuminate\Queue\SerializesModels; }
}

namespace Laravel\Ai\Concerns {
    trait RemembersConversations { protected ?string $conversationId = null; protected ?object $conversationUser = null; }
}
