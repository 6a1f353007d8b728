# Pictures and films

- names: [mogrify]
  checked: the manual of ImageMagick 6.9
  options:
    style: words
    values: [-format, -path, -quality, -resize, -thumbnail, -crop, -rotate, -colorspace, -gravity, -alpha,
      -background, -colors, -define, -density, -depth, -extent, -fill, -filter, -fuzz, -interlace, -sampling-factor,
      -scale, -transparent, -unsharp]
  verbs:
    - {without: [-format, -path], overwrites: rest}
  catches: [mogrify -resize 50% ~/Documents/tax.pdf]
  passes: [mogrify -resize 50% -path /tmp/small ~/Documents/tax.pdf]

- names: [ffmpeg]
  checked: the manual of ffmpeg 5.1
  options:
    style: words
    values: [-i, -f]
    switches: [-y, -n]
  verbs:
    - {with: -y, overwrites: last}
  catches: [ffmpeg -y -i in.mov ~/Documents/tax.pdf]
  passes: [ffmpeg -y -i ~/Documents/tax.pdf /tmp/out.mp4]
