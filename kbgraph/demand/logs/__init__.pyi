from .entries import LogOptions as LogOptions
