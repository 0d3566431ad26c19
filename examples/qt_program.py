"""Two views of one scene in a Qt program. Needs PySide6."""

from PySide6 import QtCore, QtWidgets

import skyslice as ss

application = QtWidgets.QApplication([])
scene = ss.demo_scene()
level = scene.layers[0]
from_above = ss.Viewpoint(scene)
from_above.face(level)

slider = QtWidgets.QSlider(QtCore.Qt.Vertical, minimum=200, maximum=950, value=850)
slider.setInvertedAppearance(True)
slider.valueChanged.connect(lambda pressure: setattr(level, "pressure", pressure))

window = QtWidgets.QWidget()
row = QtWidgets.QHBoxLayout(window)
row.addWidget(slider)
row.addWidget(scene.qt_widget(panels=False), 3)
row.addWidget(from_above.qt_widget(panels=False), 2)
window.resize(1300, 560)
window.show()

if __name__ == "__main__":
    application.exec()
