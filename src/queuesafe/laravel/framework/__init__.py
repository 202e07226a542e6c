"""What Laravel and its packages are known to do: names, stubs, versions, and which methods run when."""
