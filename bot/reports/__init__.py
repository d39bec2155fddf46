"""A KVK's reports, from a lab's sheet to the farmer's phone. No operation crosses from one KVK to another."""
