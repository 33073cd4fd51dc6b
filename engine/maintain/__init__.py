"""Work across features: the watcher's cycle, distillation, review, forgetting."""
