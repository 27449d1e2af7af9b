"""Files and foreign objects in, tables out."""

from .lists import read_link_list, read_link_values, read_node_list, read_node_values
from .networks import read_network
from .objects import as_network, as_readings
from .output import atomic_write, check_output
from .readings import read_outbreaks, read_readings
from .text import json_text, printable
from .writing import PAGE_SUFFIXES, TABLE_SUFFIXES, check_suffix, write_result, write_table

__all__ = [
    "PAGE_SUFFIXES",
    "TABLE_SUFFIXES",
    "as_network",
    "as_readings",
    "atomic_write",
    "check_output",
    "check_suffix",
    "json_text",
    "printable",
    "read_link_list",
    "read_link_values",
    "read_network",
    "read_node_list",
    "read_node_values",
    "read_outbreaks",
    "read_readings",
    "write_result",
    "write_table",
]
