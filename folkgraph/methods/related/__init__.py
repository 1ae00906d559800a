"""Resources that are like a resource or a draft, or that a user may want next."""

from folkgraph.methods.related.lookup import related
from folkgraph.methods.related.results import Reason, Related

__all__ = ["Reason", "Related", "related"]
