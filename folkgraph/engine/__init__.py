"""What joins the database and the solver."""

from folkgraph.engine.connection import connect
from folkgraph.engine.edit_reports import LoadReport
from folkgraph.engine.graph import Graph
from folkgraph.engine.reports import RankReport, Status

__all__ = ["Graph", "LoadReport", "RankReport", "Status", "connect"]
