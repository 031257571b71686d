"""The usual site types, in double precision. `Fermion.single` is the same in single."""

from ._native import SiteType

Boolean = SiteType("bool")
Integer = SiteType("int32")
Real = SiteType("float64")
Complex = SiteType("complex128")
ColourVector = SiteType("complex128", colour=(3,))
ColourMatrix = SiteType("complex128", colour=(3, 3))
SpinVector = SiteType("complex128", spin=(4,))
SpinMatrix = SiteType("complex128", spin=(4, 4))
HalfFermion = SiteType("complex128", spin=(2,), colour=(3,))
Fermion = SiteType("complex128", spin=(4,), colour=(3,))
Propagator = SiteType("complex128", spin=(4, 4), colour=(3, 3))
