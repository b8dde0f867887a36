from .fields import LogOptions as LogOptions
