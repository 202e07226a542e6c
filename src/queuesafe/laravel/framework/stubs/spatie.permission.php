<?php

namespace Spatie\Permission\Traits {
    /** @methods permissions hasPermissionTo hasAnyPermission givePermissionTo syncPermissions revokePermissionTo */
    trait HasPermissions {}
    /** @methods roles teams assignRole removeRole syncRoles hasRole hasAnyRole hasAllRoles getRoleNames */
    trait HasRoles { use HasPermissions; }
}

namespace Spatie\Permission\Models {
    /** @methods users */
    class Role extends \Illuminate\Database\Eloquent\Model { use \Spatie\Permission\Traits\HasPermissions; }
    /** @methods users */
    class Permission extends \Illuminate\Database\Eloquent\Model { use \Spatie\Permission\Traits\HasRoles; }
}
