# The toolkits that can target each compute capability. Both bounds are inclusive.
{
  "3.5" = {
    first = "10.0";
    last = "11.8";
    lastAsDefault = "11.0";
  };
  "3.7" = {
    first = "10.0";
    last = "11.8";
    lastAsDefault = "11.0";
  };
  "5.0" = {
    first = "10.0";
    last = "12.9";
    lastAsDefault = "11.0";
  };
  "5.2" = {
    first = "10.0";
    last = "12.9";
    lastAsDefault = "11.0";
  };
  "6.0" = {
    first = "10.0";
    last = "12.9";
    lastAsDefault = "12.3";
  };
  "6.1" = {
    first = "10.0";
    last = "12.9";
    lastAsDefault = "12.3";
  };
  "7.0" = {
    first = "10.0";
    last = "12.9";
    lastAsDefault = "12.5";
  };
  "7.2" = {
    first = "10.0";
    last = "12.2";
    jetson = true;
  };
  "7.5".first = "10.0";
  "8.0".first = "11.2";
  "8.6".first = "11.2";
  "8.7" = {
    first = "11.4";
    jetson = true;
  };
  "8.9".first = "11.8";
  "9.0".first = "11.8";
  "9.0a".first = "12.0";
  "10.0".first = "12.7";
  "10.0a".first = "12.7";
  "10.0f".first = "12.9";
  "10.1" = {
    first = "12.7";
    last = "12.9";
    jetson = true;
  };
  "10.1a" = {
    first = "12.7";
    last = "12.9";
    jetson = true;
  };
  "10.1f" = {
    first = "12.9";
    last = "12.9";
    jetson = true;
  };
  "10.3".first = "12.9";
  "10.3a".first = "12.9";
  "10.3f".first = "12.9";
  "11.0" = {
    first = "13.0";
    jetson = true;
  };
  "11.0a" = {
    first = "13.0";
    jetson = true;
  };
  "11.0f" = {
    first = "13.0";
    jetson = true;
  };
  "12.0".first = "12.8";
  "12.0a".first = "12.8";
  "12.0f".first = "12.9";
  "12.1".first = "12.9";
  "12.1a".first = "12.9";
  "12.1f".first = "12.9";
}
