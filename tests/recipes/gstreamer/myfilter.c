// An element that inverts the first byte of each buffer.
#include <gst/base/gstbasetransform.h>

#define PACKAGE "myfilter"

typedef GstBaseTransform MyFilter;
typedef GstBaseTransformClass MyFilterClass;
G_DEFINE_TYPE(MyFilter, my_filter, GST_TYPE_BASE_TRANSFORM)

static GstFlowReturn transform(GstBaseTransform* filter, GstBuffer* buffer) {
  const gsize size = gst_buffer_get_size(buffer);
  guint8 first = 0;  // @stop
  gst_buffer_extract(buffer, 0, &first, MIN(size, 1));
  gst_buffer_memset(buffer, 0, ~first, MIN(size, 1));
  return GST_FLOW_OK;
}

static void my_filter_class_init(MyFilterClass* type) {
  GstElementClass* element = GST_ELEMENT_CLASS(type);
  gst_element_class_set_static_metadata(element, "My filter", "Filter", "Inverts a byte", "cudap");
  gst_element_class_add_pad_template(
      element, gst_pad_template_new("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_CAPS_ANY));
  gst_element_class_add_pad_template(
      element, gst_pad_template_new("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_CAPS_ANY));
  type->transform_ip = transform;
}

static void my_filter_init(MyFilter* filter) {}

static gboolean start(GstPlugin* plugin) {
  return gst_element_register(plugin, "myfilter", GST_RANK_NONE, my_filter_get_type());
}

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, myfilter, "A test", start, "1", "MIT/X11",
                  PACKAGE, "cudap")
