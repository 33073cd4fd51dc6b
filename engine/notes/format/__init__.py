"""Reading Markdown memory. Nothing here touches the disk."""
