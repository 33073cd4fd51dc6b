"""Plans and things to do. Each passage is read once for remarks, and each remark is linked to its plan."""
