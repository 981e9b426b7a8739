"""What people read: progress, tables and the model card."""
