<package format="3">
  <name>demo</name>
  <version>0.0.0</version>
  <description>Two nodes</description>
  <maintainer email="demo@example.invalid">cudap</maintainer>
  <license>MIT</license>
  <export><build_type>cmake</build_type></export>
</package>
