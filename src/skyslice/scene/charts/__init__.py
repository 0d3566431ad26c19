"""The conventions of charts: what each common quantity is called, and how it is drawn."""
