"""Making Tugfit known to the current user's desktop: a menu entry, an icon, and `.tugfit` files that open in it."""
