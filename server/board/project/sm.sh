#!/bin/sh
# Prints the facts from which the GPU's SM follows. cudap puts common.sh and facts.sh in front of it.
{
  machine_facts /
  [ -n "$chip" ] || smi_facts
} 2>/dev/null
