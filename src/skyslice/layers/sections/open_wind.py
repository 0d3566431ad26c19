"""The wind that goes with a section, among the data that are open in the viewer."""

from skyslice.base.errors import UnknownNameError
from skyslice.controls.session import Session, sets_behind
from skyslice.fields.wind import Wind
from skyslice.layers.sections.layer import Section


def wind_for(session: Session, section: Section) -> Wind:
    if section.winds:
        return section.winds[0]
    if not (data := sets_behind(section.fields[0]) or session.data):
        raise UnknownNameError("No data set is open, so there is no wind to show.")
    return data[0].wind_beside(section.fields[0], all(f.levels.flat for f in section.fields))
