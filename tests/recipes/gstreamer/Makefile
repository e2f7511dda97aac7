CFLAGS = $(if $(DEBUG),-g -O0,-O2) -Wall -fPIC

libgstmyfilter.so: myfilter.c
	$(CC) $(CFLAGS) -shared $< -o $@ $$(pkg-config --cflags --libs gstreamer-base-1.0)
